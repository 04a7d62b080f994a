#include "runtime/last_thread.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <set>
#include <thread>

namespace toroid::runtime {
namespace {

struct Helpers {
  std::mutex mutex;
  /// The main thread is one of them.
  std::set<pid_t> threads;
};

Helpers& helpers() {
  // Never destroyed: the program's destructors may run regions.
  static auto* const all = new Helpers;
  return *all;
}

std::set<pid_t> all_threads() {
  std::set<pid_t> threads;
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored))
    threads.insert(std::stoi(task.path().filename()));
  return threads;
}

/// A thread that ends while the list is read can hide another, so two lists must agree.
bool only_helpers_are_left() {
  const std::set<pid_t> threads = all_threads();
  const std::scoped_lock lock(helpers().mutex);
  return !threads.empty() && std::ranges::includes(helpers().threads, threads) &&
         threads == all_threads();
}

void outlive_the_program(void* first_process) {
  if (*static_cast<pid_t*>(first_process) != getpid()) return;
  while (!only_helpers_are_left()) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::exit(EXIT_SUCCESS);
}

}  // namespace

void end_with_last_thread() {
  static pid_t process = getpid();
  if (gettid() != process) return;
  helpers().threads = all_threads();
  // pthread_exit runs the destructor of a key, and exit does not.
  pthread_key_t key{};
  if (pthread_key_create(&key, outlive_the_program) == 0) pthread_setspecific(key, &process);
}

void mark_helper_thread() {
  thread_local bool is_marked = false;
  if (is_marked) return;
  is_marked = true;
  const std::scoped_lock lock(helpers().mutex);
  helpers().threads.insert(gettid());
}

}  // namespace toroid::runtime

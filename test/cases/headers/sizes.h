constexpr int kRows = 13, kColumns = 11;

#compdef toroid toroid-cc toroid-c++
# Completes toroid's commands. The options and strategies come from `toroid --help`.

local program=${~words[1]} prefix=-- line name
local -a specifications match mbegin mend
if [[ $service != toroid ]]; then
  program=${program%-c[c+]*}
  prefix=-ftoroid-
fi

for line in ${(f)"$(_call_program options ${(q)program} --help)"}; do
  [[ $line =~ '^  --([a-z-]+)(=[^ ]*)? +- (.*)' ]] || continue
  name=$prefix$match[1]
  line=${match[3]//[\[\]]/}
  if [[ $match[1] == strategy ]]; then
    specifications+=("$name=-[${line%%:*}]:strategy:(${${line##*: }//,/})")
  elif [[ -n $match[2] ]]; then
    specifications+=("$name=-[$line]:value:_files")
  else
    specifications+=("${name}[$line]")
  fi
done
_arguments $specifications '*:file:_files'

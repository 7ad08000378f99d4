#!/bin/sh
# Print the figures of docs/figures.md, and some more: figures.sh DATA WORKING_FOLDER. It takes some hours.
set -eu
data=$(cd "$1" && pwd)
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$2" && cd "$2"
export LEAFCAM_CACHE="$PWD/cache"
set -x

score() {  # NAME SET, then the options of train
    name=$1 photos=$data/$2
    shift 2
    /usr/bin/time leafcam train "$photos/train" -o "$name" "$@"
    /usr/bin/time leafcam convert "$name" -o "$name.leafcam"
    leafcam evaluate "$photos/test" --model "$name.leafcam"
}

for set in field lab piper banana swedish; do
    for recipe in field fast; do score "$recipe-$set" "$set" --recipe "$recipe"; done
done
for set in field piper; do
    score "lite-$set" "$set" --recipe lite
    /usr/bin/time leafcam adapt "$data/$set/train" -o "$set.backbone"
    score "adapted-$set" "$set" --backbone "$set.backbone"
done
leafcam evaluate "$data/field/test" --model field-lab.leafcam
leafcam starter -o starter.leafcam
for set in field lab piper crops; do leafcam evaluate "$data/$set/test" --model starter.leafcam; done
python "$here/grounds.py" starter.leafcam "$data/lab/test" "$data/piper/test"
python "$here/doubt.py" field-field.leafcam "$data/field/test"

python "$here/strangers.py" "$data" field
python "$here/strangers.py" "$data" field --recipe fast
python "$here/strangers.py" "$data" piper
python "$here/strangers.py" "$data" field --plants Apple Corn Tomato
python "$here/teaching.py" field-field.leafcam "$data/field/test" "$data/piper" "$data/swedish/test" "$data/unknown/other-plants"

mkdir -p without-tinospora
for plant in "$data"/piper/train/*; do [ "${plant##*/}" = Tinospora ] || ln -sfn "$plant" without-tinospora/; done
leafcam train without-tinospora -o hard && leafcam convert hard -o hard.leafcam
python "$here/teaching.py" hard.leafcam "$data/piper/test" "$data/piper" "$data/swedish/test" --plants Tinospora

betel=$(find "$data/piper/test/Piper/Piper betle" -name '*.jpg' | sort | head -n 1)
for name in field-field fast-field lite-field starter; do leafcam bench --model "$name.leafcam"; done
python "$here/speed.py" field-piper.leafcam fast-piper.leafcam lite-piper.leafcam "$betel" "$data/piper/test"
python "$here/tuned_mobilenet.py" "$data" piper field-piper.leafcam fast-piper.leafcam lite-piper.leafcam
python "$here/cluster.py" field-piper.leafcam "$data/piper/test"

python "$here/memory.py" field-field.leafcam "$data/piper/train/Guava" --under "${MEMORY_CAP:-}"
python "$here/field.py" field-field.leafcam "$data/piper/train/Guava"
python "$here/pages.py" field-field.leafcam 500 50000
python "$here/journal.py" 5000 50000
python "$here/kills.py"

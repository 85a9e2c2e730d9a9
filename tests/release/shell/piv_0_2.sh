#!/usr/bin/env bash
# Resuming the PIV folder that release 0.2.0 wrote.
source "$(dirname "$0")/support.bash"

stored=$release/files-0.2/piv
mkdir frames begun
scene frames/1.pgm 64 64 0 0
scene frames/2.pgm 64 64 2 -1
scene frames/3.pgm 64 64 0 0 2
scene frames/4.pgm 64 64 1 3 2

cp "$stored/settings.txt" begun
cp "$stored/1.csv" begun
ln begun/1.csv kept.csv
fails piv frames --windows 32 --out begun --resume
run piv frames --windows 32,32 --step 32 --out begun --resume
# A pair that is computed again gets a new file.
test begun/1.csv -ef kept.csv
cmp begun/1.csv "$stored/1.csv"
for name in 3 mean rms; do same begun/$name.csv "$stored/$name.csv" 0.02; done

#!/bin/sh
# Deconvolves a 3D stack and finds its spots: spots.sh STACK PSF THRESHOLD FOLDER
# The stack and the PSF are TIFF stacks or NPY arrays. apps/samples/beads.py makes a pair, for a threshold of 10000.
set -eu

mkdir -p "$4"
halokit deconvolve "$1" "$4/sharp.tif" --psf "$2" --iterations 100 --dtype float32
halokit find-peaks "$4/sharp.tif" --axes zyx --distance 2 --threshold "$3" --out "$4/spots.csv" --preview "$4/spots.png"

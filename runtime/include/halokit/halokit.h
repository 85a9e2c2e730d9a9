#pragma once

// Everything but files, which are in halokit/io.h and a library of their own.
#include "halokit/array.h"
#include "halokit/convolve.h"
#include "halokit/copy.h"
#include "halokit/error.h"
#include "halokit/fir.h"
#include "halokit/kernels.h"
#include "halokit/machine.h"
#include "halokit/match.h"
#include "halokit/nd.h"
#include "halokit/noise.h"
#include "halokit/pipeline.h"
#include "halokit/piv.h"
#include "halokit/rotate.h"
#include "halokit/stencil.h"
#include "halokit/track.h"
#include "halokit/views.h"

// Part of perfmill.h.
#ifndef PERFMILL_SLICE_H
#define PERFMILL_SLICE_H

#endif

// Part of perfmill.h.
#ifndef PERFMILL_DIFF_H
#define PERFMILL_DIFF_H

#endif

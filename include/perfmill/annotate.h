// Part of perfmill.h.
#ifndef PERFMILL_ANNOTATE_H
#define PERFMILL_ANNOTATE_H

#endif

// Part of perfmill.h.
#ifndef PERFMILL_FDO_H
#define PERFMILL_FDO_H

#endif

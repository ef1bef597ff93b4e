// Part of perfmill.h.
#ifndef PERFMILL_SQL_H
#define PERFMILL_SQL_H

#endif

// Student's t distribution.
#ifndef PM_ANALYSIS_STUDENT_H
#define PM_ANALYSIS_STUDENT_H

// The t that is exceeded, in either direction, with this chance. degrees need not be whole.
double pm_student_limit(double chance, double degrees);

#endif

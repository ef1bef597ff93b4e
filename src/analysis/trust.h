// How far a profile can be trusted, and what would mend its largest loss.
#ifndef PM_ANALYSIS_TRUST_H
#define PM_ANALYSIS_TRUST_H

#include "profile/profile.h"

// Fills in the profile's assessments. stitched says that stitching has been tried.
void pm_assess_trust(struct pm_profile *profile, bool stitched);
// From all of an assessment but the advice itself. Interned; empty if no loss is worth mending.
const char *pm_advise(struct pm_profile *profile, const struct pm_assessment *assessment,
		      bool stitched);

#endif

// Adds to each page what it can use. Searching works without any of it.

import { addBox } from "./box.js";
import { addFacts } from "./facts.js";
import { addFilters } from "./filters.js";
import { all } from "./page.js";
import { attach } from "./patient.js";
import { addPatientList } from "./patients.js";
import { addShortlist } from "./shortlist.js";

const isStaying = attach();
for (const element of all("[data-scripted]")) element.hidden = false;
all("#q").forEach(addBox);
all("#facts").forEach(addFacts);
all("#patients").forEach(addPatientList);
addFilters();
if (isStaying) addShortlist();

// Makes a page a workbook. Only `python run.py serve` adds this to a page.

import { addAssignmentButtons } from "./lab.js";
import { reporting } from "./panel.js";
import { makeWorkbook } from "./workbook.js";

addAssignmentButtons();
const bar = document.querySelector(".run-bar");
if (bar) reporting(makeWorkbook)(bar);

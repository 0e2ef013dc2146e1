/** Runs scenarios on two engines, finds the first difference, and shrinks the scenario that shows it. */
@NullMarked
package io.millrace.conformance.differential;

import org.jspecify.annotations.NullMarked;

/** Spans through OpenTelemetry, if the process has it. Nothing here runs for a record otherwise. */
@NullMarked
package io.millrace.trace;

import org.jspecify.annotations.NullMarked;

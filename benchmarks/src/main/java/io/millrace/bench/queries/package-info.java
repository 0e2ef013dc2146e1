/** Measures the console's key queries, and what they cost the processing. */
@NullMarked
package io.millrace.bench.queries;

import org.jspecify.annotations.NullMarked;

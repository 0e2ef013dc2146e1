/** The measured applications, each beside a plain computation of its result. */
@NullMarked
package io.millrace.bench.workload;

import org.jspecify.annotations.NullMarked;

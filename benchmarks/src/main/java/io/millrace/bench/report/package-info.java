/** The figures of finished runs: their file, their table and their chart. */
@NullMarked
package io.millrace.bench.report;

import org.jspecify.annotations.NullMarked;

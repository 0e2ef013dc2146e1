/**
 * Queries of Nexmark, the auction benchmark of Tucker, Tufte, Papadimos and Maier, numbered as in the suites of Apache
 * Beam and Apache Flink. The generator is our own, so figures do not compare with theirs.
 */
@NullMarked
package io.millrace.bench.nexmark;

import org.jspecify.annotations.NullMarked;

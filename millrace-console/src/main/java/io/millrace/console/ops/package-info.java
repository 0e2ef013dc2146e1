/** Health probes, metrics and settings. Not for applications. */
@NullMarked
package io.millrace.console.ops;

import org.jspecify.annotations.NullMarked;

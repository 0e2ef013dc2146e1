/** The processing threads: their part in the group, their tasks, and one turn of their work. */
@NullMarked
package io.millrace.runtime.worker;

import org.jspecify.annotations.NullMarked;

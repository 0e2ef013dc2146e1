/** Local state, and how it is brought level with its logs for a task or a standby. */
@NullMarked
package io.millrace.runtime.restore;

import org.jspecify.annotations.NullMarked;

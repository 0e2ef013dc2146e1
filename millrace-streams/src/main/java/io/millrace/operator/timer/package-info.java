/** What falls due for single keys: users' timers, and the expiry of rows. */
@NullMarked
package io.millrace.operator.timer;

import org.jspecify.annotations.NullMarked;

/** The console of a running application. {@link io.millrace.console.Console} is where an application begins. */
@NullMarked
package io.millrace.console;

import org.jspecify.annotations.NullMarked;

/** The console of a running application, and its routed queries as a Java API. The packages below this one are not for applications. */
@NullMarked
package io.millrace.console;

import org.jspecify.annotations.NullMarked;

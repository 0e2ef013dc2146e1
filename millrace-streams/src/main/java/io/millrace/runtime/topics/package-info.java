/** Creates and checks the application's topics, and sees to how long they keep their records. */
@NullMarked
package io.millrace.runtime.topics;

import org.jspecify.annotations.NullMarked;

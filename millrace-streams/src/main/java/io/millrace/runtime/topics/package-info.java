/** Creates, checks and trims the application's topics. */
@NullMarked
package io.millrace.runtime.topics;

import org.jspecify.annotations.NullMarked;

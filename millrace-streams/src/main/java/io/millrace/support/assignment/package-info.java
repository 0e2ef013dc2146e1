/** The algorithms behind the public task assignment API. They read no clock and talk to no broker. */
@NullMarked
package io.millrace.support.assignment;

import org.jspecify.annotations.NullMarked;

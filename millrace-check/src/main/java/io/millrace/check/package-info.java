/** The command that says, before a swap, whether an application can run on Millrace. */
@NullMarked
package io.millrace.check;

import org.jspecify.annotations.NullMarked;

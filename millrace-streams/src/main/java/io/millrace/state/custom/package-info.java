/** Restores, commits and closes the stores that users implement themselves. */
@NullMarked
package io.millrace.state.custom;

import org.jspecify.annotations.NullMarked;

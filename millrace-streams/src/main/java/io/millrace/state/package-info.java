/**
 * What a task and its operators know of state: stores of byte rows, and their life from restore to commit. State is
 * always bytes, and keys are equal when their bytes are.
 */
@NullMarked
package io.millrace.state;

import org.jspecify.annotations.NullMarked;

/** Refuses a redeploy that would orphan or misread the state that earlier versions of the application left. */
@NullMarked
package io.millrace.guard;

import org.jspecify.annotations.NullMarked;

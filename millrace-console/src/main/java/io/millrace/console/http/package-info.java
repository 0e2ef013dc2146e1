/** Serves and sends HTTP, and holds every guard and bound on it. Not for applications. */
@NullMarked
package io.millrace.console.http;

import org.jspecify.annotations.NullMarked;

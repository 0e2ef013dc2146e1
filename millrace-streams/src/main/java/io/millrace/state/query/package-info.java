/** Interactive queries over the stores of one instance. Everything here is safe from any thread. */
@NullMarked
package io.millrace.state.query;

import org.jspecify.annotations.NullMarked;

/** Serdes that write JSON. Start at {@link io.millrace.json.Json}. */
@NullMarked
package io.millrace.json;

import org.jspecify.annotations.NullMarked;

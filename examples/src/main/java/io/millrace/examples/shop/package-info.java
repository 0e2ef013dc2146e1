/** A shop on live events: cleaning, windowed counts, latest values and totals by region. */
@NullMarked
package io.millrace.examples.shop;

import org.jspecify.annotations.NullMarked;

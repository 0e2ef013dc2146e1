/** Applications as people write them: on orders in JSON, for 50,000 customers of whom a few order most. */
@NullMarked
package io.millrace.bench.orders;

import org.jspecify.annotations.NullMarked;

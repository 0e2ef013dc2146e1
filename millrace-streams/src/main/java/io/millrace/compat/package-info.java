/**
 * What Kafka Streams 3.9 had and 4.0 removed, as adapters to the present API. The API's types inherit these members;
 * applications never name this package.
 */
@NullMarked
package io.millrace.compat;

import org.jspecify.annotations.NullMarked;

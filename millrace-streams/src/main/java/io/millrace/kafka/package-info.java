/** The only caller of Kafka's consumer, producer and admin client, behind interfaces that a fake log can implement too. */
@NullMarked
package io.millrace.kafka;

import org.jspecify.annotations.NullMarked;

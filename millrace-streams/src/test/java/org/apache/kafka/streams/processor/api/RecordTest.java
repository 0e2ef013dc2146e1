package org.apache.kafka.streams.processor.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.support.LentHeaders;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.errors.StreamsException;
import org.junit.jupiter.api.Test;

class RecordTest {
    @Test
    void everyRecordHasItsOwnHeaders() {
        var given = new RecordHeaders().add("given", null);
        var first = new Record<>("k", "v", 1, given);
        var second = first.withValue("w");
        var fixed = InternalFixedKeyRecordFactory.create(first);

        given.add("late", null);
        first.headers().add("first", null);
        second.headers().remove("given");

        assertThat(first.headers()).extracting(Header::key).containsExactly("given", "first");
        assertThat(second.headers()).isEmpty();
        assertThat(fixed.headers()).extracting(Header::key).containsExactly("given");
    }

    @Test
    void lentHeadersAreSharedWithTheFirstRecordOnly() {
        var current = new RecordHeaders();
        var record = new Record<>("k", "v", 1, new LentHeaders(current));

        assertThat(record.headers()).isSameAs(current);
        assertThat(record.withValue("w").headers()).isNotSameAs(current);
    }

    @Test
    void refusesANegativeTimestamp() {
        var record = new Record<>("k", "v", 0);
        assertThatThrownBy(() -> record.withTimestamp(-1)).isInstanceOf(StreamsException.class);
        assertThatThrownBy(() -> InternalFixedKeyRecordFactory.create(record).withTimestamp(-1))
                .isInstanceOf(StreamsException.class);
    }
}

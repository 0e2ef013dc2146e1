package org.apache.kafka.streams.kstream;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.support.Suppression;
import io.millrace.support.SuppressionBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.errors.TopologyException;
import org.junit.jupiter.api.Test;

class OptionsTest {
    @Test
    void namesMustBeLegalForATopic() {
        for (String name : List.of("a._-Z9", "...", "a".repeat(249))) {
            assertThat(Named.as(name).name).isEqualTo(name);
        }
        for (String name : List.of("", ".", "..", "a b", "a\n", "é", "a".repeat(250))) {
            assertThatThrownBy(() -> Named.as(name)).isInstanceOf(TopologyException.class);
            assertThatThrownBy(() -> Materialized.as(name)).isInstanceOf(TopologyException.class);
        }
    }

    @Test
    void changingAConsumedLeavesTheOriginalAlone() {
        var original = Consumed.with(Serdes.String(), Serdes.Long());

        var named = original.withName("source");

        assertThat(original.processorName).isNull();
        assertThat(named.processorName).isEqualTo("source");
        assertThat(named.valueSerde).isSameAs(original.valueSerde);
    }

    @Test
    void streamJoinedKeepsEarlierChanges() {
        var joined = StreamJoined.as("store")
                .withLoggingEnabled(Map.of("a", "b"))
                .withDslStoreSuppliers(Materialized.StoreType.IN_MEMORY)
                .withName("join");

        assertThat(joined.storeName).isEqualTo("store");
        assertThat(joined.name).isEqualTo("join");
        assertThat(joined.topicConfig).isEqualTo(Map.of("a", "b"));
        assertThat(joined.dslStoreSuppliers).isEqualTo(Materialized.StoreType.IN_MEMORY);
    }

    @Test
    void disablingAChangelogLeavesTheCallersSettingsAlone() {
        var settings = new HashMap<>(Map.of("segment.ms", "1000"));

        var materialized = Materialized.as("store").withLoggingEnabled(settings).withLoggingDisabled();

        assertThat(materialized.loggingEnabled).isFalse();
        assertThat(materialized.topicConfig).isEmpty();
        assertThat(settings).hasSize(1);
    }

    @Test
    void aBufferKeepsItsBoundsWhenItsPolicyChanges() {
        var settings = Map.of("segment.ms", "1000");
        var eager = Suppressed.BufferConfig.maxRecords(2).withMaxBytes(9).withLoggingEnabled(settings);

        assertThat(SuppressionBuffer.of(eager)).isEqualTo(new SuppressionBuffer(2, 9, true, true, settings));
        assertThat(SuppressionBuffer.of(eager.shutDownWhenFull()))
                .isEqualTo(new SuppressionBuffer(2, 9, false, true, settings));
        assertThat(SuppressionBuffer.of(eager.withNoBound()))
                .isEqualTo(new SuppressionBuffer(Long.MAX_VALUE, Long.MAX_VALUE, false, true, settings));
    }

    @Test
    void aBufferHasAChangelogUnlessDisablingItCameLast() {
        var unlogged = Suppressed.BufferConfig.unbounded().withLoggingDisabled();

        assertThat(SuppressionBuffer.of(unlogged).loggingEnabled()).isFalse();
        assertThat(SuppressionBuffer.of(unlogged.withMaxRecords(5)).loggingEnabled())
                .isTrue();
    }

    @Test
    void aSuppressionCanBeReadBack() {
        var buffer = Suppressed.BufferConfig.maxBytes(9);

        assertThat(Suppression.of(Suppressed.untilTimeLimit(ofMillis(7), buffer).withName("calm")))
                .isEqualTo(new Suppression<>("calm", false, 7, SuppressionBuffer.of(buffer)));
        assertThat(Suppression.of(Suppressed.untilWindowCloses(buffer.shutDownWhenFull()))
                        .untilWindowCloses())
                .isTrue();
    }
}

package io.millrace.conformance.cases;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

class VersionedCasesTest extends CaseTest {
    @Test
    void deletionAtTheTimeOfTheLatestVersionOutranksAnOlderPut() {
        builder.table(
                        "in",
                        Materialized.<String, String>as(
                                Stores.persistentVersionedKeyValueStore("rows", Duration.ofDays(1))))
                .groupBy((key, value) -> KeyValue.pair("rows", value))
                .count()
                .toStream()
                .mapValues(count -> count.toString())
                .to("out");
        start(NO_CACHE);

        send("in", "a", "x", 3);
        send("in", "a", null, 3);
        send("in", "a", "older", 2);

        assertThat(output()).containsExactly("rows=1", "rows=0");
    }
}

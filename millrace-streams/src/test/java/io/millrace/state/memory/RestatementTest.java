package io.millrace.state.memory;

import static io.millrace.state.memory.Rig.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.state.Row;
import io.millrace.state.SessionRows;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreSpec;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestatementTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSessionIsRestatedAsItWasCommittedAndNotAsOneThatEndsWithIt(boolean persistent, @TempDir Path directory) {
        StoreSpec spec = Rig.spec(Rig.timed(StoreKind.SESSION, persistent, 10_000, 1_000, false));
        try (Rig rig = new Rig(directory.resolve("owner"), Rig.AMPLE)) {
            SessionRows sessions = rig.state.openSession(spec);
            sessions.put(bytes("k"), 10, 50, bytes("long"), 50, Row.NO_HEADERS);
            sessions.put(bytes("k"), 40, 50, bytes("short"), 50, Row.NO_HEADERS);
            rig.commit();
            rig.reopen();
            rig.state.openSession(spec);
            rig.restore();

            try (Rig former = new Rig(directory.resolve("former"), Rig.AMPLE)) {
                SessionRows stale = former.state.openSession(spec);
                for (long startMs : new long[] {10, 20, 40}) {
                    stale.put(bytes("k"), startMs, 50, bytes("stray"), 60, Row.NO_HEADERS);
                }
                List<ConsumerRecord<byte[], byte[]>> strays = former.commit();

                assertThat(strays.stream().map(rig.state::restate))
                        .extracting(record -> Rig.text(record.value()), record -> record.timestamp())
                        .containsExactly(tuple("long", 50L), tuple(null, 60L), tuple("short", 50L));
            }
        }
    }
}

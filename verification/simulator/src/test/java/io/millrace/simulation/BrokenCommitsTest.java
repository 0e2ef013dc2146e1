package io.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.kafka.RecoverableException;
import io.millrace.kafka.Writer;
import io.millrace.simulation.cluster.Partial;
import io.millrace.simulation.cluster.Timeline;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** Under at-least-once, one commit after another breaks off behind a stage, while the cleaner works on the changelogs. */
class BrokenCommitsTest {
    private static final int SEEDS = 60;
    private static final int MAX_BREAKS = 20;

    private int brokenOff;

    @Test
    void noResultIsLost() {
        for (long seed = 0; seed < SEEDS; seed++) {
            Simulation.Result result = run(seed);
            assertThat(result.failure())
                    .withFailMessage("Seed %d of this test: %s", seed, result.failure())
                    .isEmpty();
        }
        assertThat(brokenOff).isGreaterThan(2 * SEEDS);
    }

    private Simulation.Result run(long seed) {
        Timeline time = new Timeline(seed);
        Setup drawn = TimeScript.draw(time);
        Setup setup = new Setup(
                        drawn.script(),
                        false,
                        seed % 2 == 0 ? Setup.Storage.MEMORY : Setup.Storage.DISK_MODEL,
                        drawn.partitions(),
                        drawn.instances(),
                        true,
                        Set.of(Fault.COMPACTION, Fault.CRASH, Fault.DELETED_DISK),
                        drawn.settings())
                .with(Map.of("topic.delete.retention.ms", 86_400_000));
        int limit = brokenOff + MAX_BREAKS;
        BooleanSupplier breaksOff = () -> {
            boolean now = time.oneIn(4) && brokenOff < limit;
            brokenOff += now ? 1 : 0;
            return now;
        };
        return Simulation.run(seed, time, setup, new Seams() {
            @Override
            public Writer wrap(Writer writer) {
                return Partial.over(Writer.class, writer, new BreaksOff(writer, time, breaksOff));
            }
        });
    }

    static final class BreaksOff {
        private final Writer writer;
        private final Timeline time;
        private final BooleanSupplier now;
        private boolean logged;

        BreaksOff(Writer writer, Timeline time, BooleanSupplier now) {
            this.writer = writer;
            this.time = time;
            this.now = now;
        }

        public void sendChangelog(ProducerRecord<byte[], byte[]> record) {
            logged = true;
            writer.sendChangelog(record);
        }

        public void flush() {
            writer.flush();
            boolean endsAStage = logged;
            logged = false;
            if (endsAStage && now.getAsBoolean()) {
                // The cleaner gets a turn, and the thread stays in the group.
                time.runFor(Setup.SESSION_TIMEOUT_MS / 2);
                throw new RecoverableException(
                        RecoverableException.Kind.ABORTED, "The commit breaks off.", new IllegalStateException());
            }
        }
    }
}

package io.millrace.state;

import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The changelog records of one commit. They are encoded as they are handed over, so that a commit needs no second copy
 * of the state. Valid until the task next processes anything.
 *
 * @param stages without a transaction, each must have arrived before the next is sent. All puts precede all deletions (a versioned store's are puts),
 *     so a crash in between may repeat a row, but never lose one. Puts go by their {@link LogTurn}. Deletions go store by
 *     store from the last opened to the first, since a replay that finds a row gone does not repeat what its going caused.
 */
public record StateChanges(List<Stage> stages) {
    /** Records of which any part may arrive first, as long as each changelog gets its own in order. */
    public interface Stage {
        void forEach(Consumer<ProducerRecord<byte[], byte[]>> changelog);
    }

    public void forEach(Consumer<ProducerRecord<byte[], byte[]>> changelog) {
        stages.forEach(stage -> stage.forEach(changelog));
    }
}

package io.millrace.guard;

import io.millrace.kafka.ApplicationHistory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Finds the stores and repartition topics whose serdes would misread what is there. It reads no row unless one has changed. */
final class SerdeChanges {
    /** The keys or the values of one location. Without a trial, the names of their encodings decide. */
    private record Part(
            Encoding earlier, Encoding now, @Nullable ReadingTrial trial) {
        boolean isMisread() {
            return now.surelyMisreads(earlier) || (trial != null && trial.hasFailed());
        }

        Optional<String> report(String rows) {
            return isMisread()
                    ? Optional.of("%s that were written with %s, which %s would misread"
                            .formatted(rows, earlier.label(), now.label()))
                    : Optional.empty();
        }
    }

    private record Subject(StateLocation earlier, StateLocation now, int keySuffixBytes, Part keys, Part values) {
        void offer(ConsumerRecord<byte[], byte[]> record) {
            byte[] key = record.key();
            if (keys.trial != null && key != null && key.length >= keySuffixBytes) {
                keys.trial.offer(record.topic(), record.headers(), Arrays.copyOf(key, key.length - keySuffixBytes));
            }
            if (values.trial != null && record.value() != null) {
                values.trial.offer(record.topic(), record.headers(), record.value());
            }
        }

        Optional<Difference> difference() {
            String remedy = earlier.isRepartition()
                    ? "has unread records with %s. " + Difference.DRAIN
                    : "holds %s. Undo that change, or give it a serde that reads the old bytes too.";
            return keys.report("keys")
                    .or(() -> values.report("values"))
                    .map(what -> new Difference(earlier, now, remedy.formatted(what)));
        }
    }

    private SerdeChanges() {}

    /** @param known the differences that have been found otherwise, whose locations need no further one */
    static List<Difference> find(
            Survey survey,
            Map<String, StateLocation> now,
            Map<String, RowReader> readers,
            List<Difference> known,
            ApplicationHistory history) {
        Map<String, StateLocation> before = new TreeMap<>();
        // What Kafka Streams has left is not described.
        now.values().stream()
                .filter(location -> survey.idOf(location).isPresent())
                .forEach(location -> before.put(location.name(), location.readAs(StateLocation.Encodings.UNKNOWN)));
        survey.held.forEach(location -> before.put(location.name(), location));
        known.forEach(difference -> before.remove(difference.earlier().name()));

        List<Subject> subjects = new ArrayList<>();
        Map<String, Subject> tried = new TreeMap<>();
        Set<TopicPartition> partitions = new HashSet<>();
        before.forEach((name, earlier) -> {
            StateLocation next = now.get(name);
            RowReader reader = readers.get(name);
            if (next == null || reader == null || earlier.abandoned() || !earlier.isOriginal() || !next.isOriginal()) {
                return;
            }
            boolean hasRows = earlier.ownsTopic() && reader.keySuffixBytes() != RowReader.OPERATORS_ROWS;
            Subject subject = new Subject(
                    earlier,
                    next,
                    reader.keySuffixBytes(),
                    part(earlier.encodings().keys(), next.encodings().keys(), hasRows ? reader.keys() : null, next),
                    part(
                            earlier.encodings().values(),
                            next.encodings().values(),
                            hasRows ? reader.values() : null,
                            next));
            subjects.add(subject);
            if (subject.difference().isEmpty() && (subject.keys.trial != null || subject.values.trial != null)) {
                tried.put(earlier.topic(), subject);
                partitions.addAll(survey.partitionsOf(earlier));
            }
        });
        if (!partitions.isEmpty()) {
            history.sample(
                    partitions,
                    record ->
                            Optional.ofNullable(tried.get(record.topic())).ifPresent(subject -> subject.offer(record)));
        }
        return subjects.stream()
                .flatMap(subject -> subject.difference().stream())
                .toList();
    }

    // Where the earlier serde is unknown, most often nothing has changed, so the application's own is not called.
    private static Part part(Encoding earlier, Encoding now, @Nullable Deserializer<?> deserializer, StateLocation at) {
        boolean suspect = earlier.equals(Encoding.UNKNOWN) ? now.isBinary() : !now.equals(earlier);
        return new Part(
                earlier,
                now,
                suspect && deserializer != null ? new ReadingTrial(deserializer, earlier, !at.isRepartition()) : null);
    }
}

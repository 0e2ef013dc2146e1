package io.millrace.guard;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.common.Uuid;

/**
 * What an application holds, as the last instance that started with another topology left it in Kafka.
 *
 * @param predecessor the {@link #fingerprint} of the version before
 * @param changedAtMs when this version replaced that one
 * @param foreignCommits hashes of the commits of Kafka Streams that the group had then
 * @param resumed whether the application had made progress before its topic of descriptions was created, and so had
 *     not been reset
 */
record StateDescription(
        List<StateLocation> locations,
        int predecessor,
        long changedAtMs,
        Set<Integer> foreignCommits,
        boolean resumed) {
    static final StateDescription NONE = new StateDescription(List.of(), 0, 0, Set.of(), false);

    private static final int VERSION = 1;

    /** Tells versions of an application apart by their state alone. */
    static int fingerprint(Collection<StateLocation> locations) {
        return locations.stream()
                .filter(location -> !location.abandoned())
                .map(location -> String.join("\n", location.name(), location.topic(), location.layout()))
                .sorted()
                .toList()
                .hashCode();
    }

    byte[] encode() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(VERSION);
        try (DataOutputStream out = new DataOutputStream(new GZIPOutputStream(bytes))) {
            out.writeInt(predecessor);
            out.writeLong(changedAtMs);
            out.writeBoolean(resumed);
            out.writeInt(foreignCommits.size());
            for (int commit : foreignCommits) {
                out.writeInt(commit);
            }
            out.writeInt(locations.size());
            for (StateLocation location : locations) {
                write(location, out);
            }
            // Appended, so that release 0.1.0 reads the rest.
            for (StateLocation location : locations) {
                out.writeUTF(location.encodings().keys().name());
                out.writeUTF(location.encodings().values().name());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void write(StateLocation location, DataOutputStream out) throws IOException {
        out.writeUTF(location.name());
        out.writeUTF(location.backing().name());
        out.writeUTF(location.topic());
        out.writeLong(location.topicId().getMostSignificantBits());
        out.writeLong(location.topicId().getLeastSignificantBits());
        out.writeUTF(location.layout());
        out.writeBoolean(location.generated());
        write(location.lineage().inputs(), out);
        out.writeInt(location.lineage().steps());
        write(location.lineage().outputs(), out);
        out.writeInt(location.generation());
        out.writeBoolean(location.abandoned());
    }

    private static void write(Set<String> names, DataOutputStream out) throws IOException {
        out.writeInt(names.size());
        for (String name : names) {
            out.writeUTF(name);
        }
    }

    /** Empty for another version of the format, and for anything else. */
    static Optional<StateDescription> decode(byte[] bytes) {
        ByteArrayInputStream source = new ByteArrayInputStream(bytes);
        if (source.read() != VERSION) {
            return Optional.empty();
        }
        try (DataInputStream in = new DataInputStream(new GZIPInputStream(source))) {
            int predecessor = in.readInt();
            long changedAtMs = in.readLong();
            boolean resumed = in.readBoolean();
            Set<Integer> foreignCommits = new HashSet<>();
            for (int count = in.readInt(); count > 0; count--) {
                foreignCommits.add(in.readInt());
            }
            List<StateLocation> locations = new ArrayList<>();
            for (int count = in.readInt(); count > 0; count--) {
                locations.add(new StateLocation(
                        in.readUTF(),
                        StateLocation.Backing.valueOf(in.readUTF()),
                        in.readUTF(),
                        new Uuid(in.readLong(), in.readLong()),
                        in.readUTF(),
                        in.readBoolean(),
                        new StateLocation.Lineage(names(in), in.readInt(), names(in)),
                        in.readInt(),
                        in.readBoolean(),
                        StateLocation.Encodings.UNKNOWN));
            }
            DataInputStream appended = new DataInputStream(new ByteArrayInputStream(in.readAllBytes()));
            for (int i = 0; i < locations.size() && appended.available() > 0; i++) {
                locations.set(
                        i,
                        locations
                                .get(i)
                                .readAs(new StateLocation.Encodings(
                                        new Encoding(appended.readUTF()), new Encoding(appended.readUTF()))));
            }
            return Optional.of(new StateDescription(locations, predecessor, changedAtMs, foreignCommits, resumed));
        } catch (IOException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static Set<String> names(DataInputStream in) throws IOException {
        Set<String> names = new TreeSet<>();
        for (int count = in.readInt(); count > 0; count--) {
            names.add(in.readUTF());
        }
        return names;
    }
}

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
        List<StateLocation> holdings, int predecessor, long changedAtMs, Set<Integer> foreignCommits, boolean resumed) {
    static final StateDescription NONE = new StateDescription(List.of(), 0, 0, Set.of(), false);

    private static final int VERSION = 1;

    /** Tells versions of an application apart by their state alone. */
    static int fingerprint(Collection<StateLocation> holdings) {
        return holdings.stream()
                .filter(holding -> !holding.abandoned())
                .map(holding -> String.join("\n", holding.name(), holding.topic(), holding.layout()))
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
            out.writeInt(holdings.size());
            for (StateLocation holding : holdings) {
                write(holding, out);
            }
            // Appended, so that release 0.1.0 reads the rest.
            for (StateLocation holding : holdings) {
                out.writeUTF(holding.encodings().keys().name());
                out.writeUTF(holding.encodings().values().name());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private static void write(StateLocation holding, DataOutputStream out) throws IOException {
        out.writeUTF(holding.name());
        out.writeUTF(holding.backing().name());
        out.writeUTF(holding.topic());
        out.writeLong(holding.topicId().getMostSignificantBits());
        out.writeLong(holding.topicId().getLeastSignificantBits());
        out.writeUTF(holding.layout());
        out.writeBoolean(holding.generated());
        write(holding.lineage().inputs(), out);
        out.writeInt(holding.lineage().steps());
        write(holding.lineage().outputs(), out);
        out.writeInt(holding.generation());
        out.writeBoolean(holding.abandoned());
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
            List<StateLocation> holdings = new ArrayList<>();
            for (int count = in.readInt(); count > 0; count--) {
                holdings.add(new StateLocation(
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
            for (int i = 0; i < holdings.size() && appended.available() > 0; i++) {
                holdings.set(
                        i,
                        holdings.get(i)
                                .readAs(new StateLocation.Encodings(
                                        new Encoding(appended.readUTF()), new Encoding(appended.readUTF()))));
            }
            return Optional.of(new StateDescription(holdings, predecessor, changedAtMs, foreignCommits, resumed));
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

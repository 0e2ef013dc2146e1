package io.millrace.state.apache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.ApacheLayout;
import io.millrace.state.LocalFiles;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreSpec;
import io.millrace.state.rocksdb.Database;
import io.millrace.state.rocksdb.DatabaseSettings;
import io.millrace.state.rocksdb.Loader;
import io.millrace.state.rocksdb.ReadOnlyDatabase;
import io.millrace.state.rocksdb.UnreadableStoreException;
import io.millrace.support.FileTrees;
import java.nio.BufferUnderflowException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files of one store of Kafka Streams: a database, or a directory with one for each segment. */
public final class ApacheStore {
    public final Path place;
    private final StoreSpec spec;
    private final StoredValues values;

    public ApacheStore(Path taskDirectory, StoreSpec spec) {
        this.spec = spec;
        this.values = new StoredValues(spec);
        this.place = hasSegments()
                ? taskDirectory.resolve(LocalFiles.fileNameOf(spec.givenName()))
                : LocalFiles.sharedDatabaseOf(taskDirectory, spec.givenName());
    }

    /** Whether both engines use the same files, so that there is nothing to convert. */
    public static boolean isShared(StoreSpec spec) {
        return spec.shape().kind() == StoreKind.KEY_VALUE && spec.apache().order() == ApacheLayout.Order.BY_KEY;
    }

    private boolean hasSegments() {
        StoreKind kind = spec.shape().kind();
        return kind == StoreKind.WINDOW || kind == StoreKind.SESSION || isGraceBuffer();
    }

    private boolean isGraceBuffer() {
        return spec.apache().order() == ApacheLayout.Order.GRACE_BUFFER;
    }

    public List<Path> databases() {
        Stream<Path> candidates = hasSegments()
                ? FileTrees.children(place).stream()
                        .filter(segment -> String.valueOf(segment.getFileName())
                                .matches(Pattern.quote(place.getFileName() + ".") + "\\d+"))
                : Stream.of(place);
        return candidates.filter(ReadOnlyDatabase::existsIn).toList();
    }

    public boolean exists() {
        return spec.apache().order() != ApacheLayout.Order.NONE && !databases().isEmpty();
    }

    public boolean hasRows() {
        for (Path directory : databases()) {
            try (ReadOnlyDatabase database = new ReadOnlyDatabase(directory)) {
                if (rowFamiliesOf(database).stream()
                        .anyMatch(family -> !database.scan(family, (key, value) -> false))) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The store's own family last, since its rows win. */
    private List<String> rowFamiliesOf(ReadOnlyDatabase database) {
        return database.families().stream()
                .filter(family -> !family.equals(Marks.FAMILY))
                .sorted(Comparator.comparing(family -> family.equals(values.families.rows())))
                .toList();
    }

    public Marks marks() {
        Marks all = Marks.NONE;
        for (Path directory : databases()) {
            Map<String, byte[]> notes = new HashMap<>();
            try (ReadOnlyDatabase database = new ReadOnlyDatabase(directory)) {
                database.scan(Marks.FAMILY, (key, value) -> {
                    if (Marks.isTheirs(key)) {
                        notes.put(new String(key, UTF_8), value);
                    }
                    return true;
                });
            }
            all = all.and(Marks.of(notes, directory));
        }
        return all;
    }

    /** Throws an {@link UnreadableStoreException} if they are damaged, or belong to another kind of store. */
    public void readRows(Consumer<StoredRow> rows) {
        RowFormat format = format();
        for (Path directory : databases()) {
            try (ReadOnlyDatabase database = new ReadOnlyDatabase(directory)) {
                for (String family : rowFamiliesOf(database)) {
                    database.scan(family, (key, value) -> {
                        // The entries of an index by key have no value to convert.
                        format.read(
                                key,
                                value.length == 0 && spec.apache().isByTime()
                                        ? value
                                        : values.convertedFrom(family, value),
                                rows);
                        return true;
                    });
                }
            } catch (BufferUnderflowException
                    | IndexOutOfBoundsException
                    | NegativeArraySizeException
                    | IllegalArgumentException e) {
                throw new UnreadableStoreException(
                        "the rows in %s are not of its kind or format".formatted(directory), e);
            }
        }
    }

    /**
     * Writes files that can be moved to the store's {@link #place}.
     *
     * @param rows gives all rows to a visitor, by segment and then by key
     */
    public void write(Path draft, DatabaseSettings settings, Consumer<Consumer<StoredRow>> rows) {
        Writer writer = new Writer(draft, settings);
        try {
            rows.accept(writer::write);
            // From 4.3 on, a store needs a database to keep its offset in.
            if (writer.open == null) {
                writer.begin(0);
            }
        } finally {
            writer.finish();
        }
    }

    private RowFormat format() {
        if (isGraceBuffer()) {
            return new GraceFormat();
        }
        return hasSegments()
                ? new TimedFormat(spec, values.layout)
                : new VersionFormat(spec.shape().segmentMs());
    }

    private final class Writer {
        private record Open(long startMs, Database database, Loader loader) {}

        private final Path draft;
        private final DatabaseSettings settings;
        private final RowFormat format = format();
        private @Nullable Open open;

        Writer(Path draft, DatabaseSettings settings) {
            this.draft = draft;
            this.settings = settings;
        }

        void write(StoredRow row) {
            long startMs = hasSegments() && !isGraceBuffer()
                    ? row.time() - Math.floorMod(row.time(), spec.shape().segmentMs())
                    : 0;
            format.write(row, (open != null && open.startMs == startMs ? open : begin(startMs)).loader);
        }

        Open begin(long startMs) {
            finish();
            Path directory = hasSegments() ? draft.resolve(place.getFileName() + "." + startMs) : draft;
            Database database = new Database(directory, values.families, spec.givenName(), settings, true);
            open = new Open(startMs, database, new Loader(database));
            return open;
        }

        void finish() {
            Open last = open;
            open = null;
            if (last != null) {
                try {
                    format.finish(last.loader);
                    last.loader.finish();
                } finally {
                    last.database.closeWithoutNotes(sequence -> {});
                }
            }
        }
    }
}

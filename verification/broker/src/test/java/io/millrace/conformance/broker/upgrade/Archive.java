package io.millrace.conformance.broker.upgrade;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** A capture as one file. Its many small files are much alike, so the zip is compressed as a whole. */
final class Archive {
    static final String BROKER = "broker";
    static final String STATE = "state";

    /** However long ago a capture was made, nothing in it has expired. */
    static final Map<String, String> BROKER_SETTINGS = Map.of(
            "log.cleaner.delete.retention.ms", Long.toString(Long.MAX_VALUE / 2),
            "offsets.retention.minutes", Integer.toString(Integer.MAX_VALUE));

    private Archive() {}

    static void pack(Path directory, Path archive) throws IOException {
        try (var zip = new ZipOutputStream(new GZIPOutputStream(Files.newOutputStream(archive)));
                Stream<Path> files = Files.walk(directory)) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                // RocksDB never reads its diagnostic logs, which name the machine's paths.
                if (!file.getFileName().toString().matches("LOG(\\.old.*)?")) {
                    zip.putNextEntry(new ZipEntry(directory.relativize(file).toString()));
                    Files.copy(file, zip);
                }
            }
        }
    }

    static void unpack(InputStream archive, Path directory) throws IOException {
        try (var zip = new ZipInputStream(new GZIPInputStream(archive))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = directory.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
    }
}

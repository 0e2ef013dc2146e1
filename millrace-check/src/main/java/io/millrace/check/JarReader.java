package io.millrace.check;

import io.millrace.check.Report.Level;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.ProviderNotFoundException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipException;

/** Reads archives and directories, and the jars within them. Their classes can be parsed until it is closed. */
final class JarReader implements AutoCloseable {
    /** Far above what a compiler writes. */
    private static final long MAX_CLASS_BYTES = 16L << 20;

    /** A jar within an archive is held in memory. Together they get half of the heap. */
    private static final long MAX_NESTED_BYTES = Runtime.getRuntime().maxMemory() / 2;

    /** Enough for a fat jar in a distribution's zip in a directory. */
    private static final int MAX_DEPTH = 3;

    private static final int CLASS_MAGIC = 0xCAFEBABE;

    private final Report report;
    private final List<FileSystem> open = new ArrayList<>();
    private long nestedBytes;

    JarReader(Report report) {
        this.report = report;
    }

    /** Reports each file that it cannot read, and returns the rest. */
    List<Jar> read(Path file) {
        var jars = new ArrayList<Jar>();
        read(file.toString(), file, 0, jars);
        return jars;
    }

    private void read(String name, Path file, int depth, List<Jar> jars) {
        try {
            Path root = Files.isDirectory(file) ? file : mount(file, depth);
            var classes = new LinkedHashMap<String, ClassFile>();
            var nested = new ArrayList<Path>();
            for (Path entry : entries(root)) {
                String path = root.relativize(entry).toString();
                if (path.endsWith(".class")) {
                    ClassFile type = readClass(entry, path);
                    // A multi-release jar has a class several times, and its plain copy stands for all.
                    classes.merge(type.name(), type, (first, next) -> path.startsWith("META-INF") ? first : next);
                } else if (path.toLowerCase(Locale.ROOT).matches(".*\\.[jw]ar")) {
                    nested.add(entry);
                }
            }
            jars.add(new Jar(name, root, classes));
            for (Path entry : nested) {
                String inner = Files.isDirectory(file) ? entry.toString() : name + "!" + entry;
                read(inner, entry, depth + 1, jars);
            }
        } catch (NoSuchFileException e) {
            report.add(Level.ERROR, name + " does not exist.");
        } catch (ZipException | ProviderNotFoundException e) {
            report.add(Level.ERROR, name + " is damaged, or is not a jar.");
        } catch (Unreadable e) {
            report.add(Level.ERROR, name + " " + e.getMessage());
        } catch (IOException | RuntimeException e) {
            report.add(Level.ERROR, "%s cannot be read: %s".formatted(name, e));
        }
    }

    private Path mount(Path archive, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw new Unreadable("lies too deep within other archives. Unpack them.");
        }
        if (!archive.getFileSystem().equals(FileSystems.getDefault())) {
            long size = Files.size(archive);
            if (size > MAX_NESTED_BYTES - nestedBytes) {
                throw new Unreadable("does not fit into memory. Unpack the archive, or raise -Xmx.");
            }
            nestedBytes += size;
        }
        FileSystem files = FileSystems.newFileSystem(archive);
        open.add(files);
        return files.getPath("/");
    }

    private static List<Path> entries(Path root) throws IOException {
        try (Stream<Path> all = Files.walk(root, FileVisitOption.FOLLOW_LINKS)) {
            // macOS keeps the attributes of a file "A.class" in "._A.class".
            return all.filter(entry -> !Files.isDirectory(entry)
                            && !entry.getFileName().toString().startsWith("._"))
                    .sorted()
                    .toList();
        }
    }

    private static ClassFile readClass(Path entry, String path) throws IOException {
        try (InputStream in = Files.newInputStream(entry)) {
            byte[] bytes = in.readNBytes((int) MAX_CLASS_BYTES);
            if (in.read() < 0 && ByteBuffer.wrap(bytes).getInt() == CLASS_MAGIC && hasItsChecksum(entry, bytes)) {
                return ClassFile.of(bytes, entry);
            }
        } catch (ZipException | EOFException | RuntimeException e) {
            throw new Unreadable("is damaged, or too new: %s cannot be parsed (%s).".formatted(path, e));
        }
        throw new Unreadable("is damaged: %s is not an intact class file.".formatted(path));
    }

    // The zip file system does not verify checksums itself.
    private static boolean hasItsChecksum(Path entry, byte[] bytes) throws IOException {
        if (entry.getFileSystem().equals(FileSystems.getDefault())) {
            return true;
        }
        var checksum = new CRC32();
        checksum.update(bytes);
        return Files.getAttribute(entry, "zip:crc").equals(checksum.getValue());
    }

    @Override
    public void close() throws IOException {
        for (int i = open.size() - 1; i >= 0; i--) {
            open.get(i).close();
        }
    }

    /** Its message continues a sentence that starts with the file's name. */
    private static final class Unreadable extends IOException {
        Unreadable(String message) {
            super(message);
        }
    }
}

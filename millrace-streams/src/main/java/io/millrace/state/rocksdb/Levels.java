package io.millrace.state.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.Options;

/**
 * The number of levels that a config setter has given a database. RocksDB refuses to open one with fewer levels than its
 * tables lie in, so whoever reads or converts files without that setter must keep to the number.
 */
record Levels(int count) implements RocksDBConfigSetter {
    private static final int USUAL = 7;
    private static final Pattern OPTION = Pattern.compile("\\bnum_levels=([1-9]\\d?)\\b");

    /** By the options that RocksDB saved when it last opened the database, if they are still there. */
    static Levels of(Path database) {
        return new Levels(FileTrees.children(database).stream()
                .filter(file -> String.valueOf(file.getFileName()).matches("OPTIONS-\\d+"))
                .max(Comparator.comparing((Path file) -> file.toString().length())
                        .thenComparing(Comparator.naturalOrder()))
                .flatMap(Levels::countIn)
                .orElse(USUAL));
    }

    private static Optional<Integer> countIn(Path options) {
        try {
            Matcher option = OPTION.matcher(Files.readString(options, ISO_8859_1));
            return option.find() ? Optional.of(Integer.valueOf(option.group(1))) : Optional.empty();
        } catch (IOException e) {
            // RocksDB itself does not need the file.
            return Optional.empty();
        }
    }

    @Override
    public void setConfig(String store, Options options, Map<String, Object> configs) {
        options.setNumLevels(count);
    }

    @Override
    public void close(String store, Options options) {}
}

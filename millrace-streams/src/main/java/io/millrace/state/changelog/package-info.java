/** What built-in and custom stores share about their changelogs. */
@NullMarked
package io.millrace.state.changelog;

import org.jspecify.annotations.NullMarked;

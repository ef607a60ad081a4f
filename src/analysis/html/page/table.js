// Tables that sort by any column, and that show more rows on request.
'use strict';

const FIRST_ROWS = 12;
const MORE_ROWS = 500;
const LONG_NAME = 28;
const TEXT_UNITS = ['text', 'words', 'path', 'lines'];

// A column is [title, a row's key or a function of the row, a unit from `show`] and, if its value
// can be an estimate, the key that says so.
function valueAt(row, [, key]) {
  return typeof key === 'function' ? key(row) : row[key];
}

function tableCell(row, column) {
  const unit = column[2];
  const value = valueAt(row, column);
  const text = isKnown(value) ? `${row[column[3]] ? '~' : ''}${show[unit](value)}` : '';
  const isName = TEXT_UNITS.includes(unit) && unit !== 'lines';
  const cell = element('td', { className: isName ? 'text' : unit }, text);
  cell.classList.toggle('long', isName && text.length > LONG_NAME);
  if (column[1] === 'label' && row.name) {
    cell.title = visible(row.name);
  } else if (unit === 'share') {
    cell.style.setProperty('--share', `${100 * (value ?? 0)}%`);
  }
  return cell;
}

// What is not known comes last, whichever way the sort runs.
function compareBy(column, sign) {
  return (rowA, rowB) => {
    const [a, b] = [valueAt(rowA, column), valueAt(rowB, column)];
    if (!isKnown(a) || !isKnown(b)) {
      return Number(isKnown(b)) - Number(isKnown(a));
    }
    return sign * (typeof a === 'number' ? a - b : String(a).localeCompare(String(b)));
  };
}

// Columns that no row has are left out. `pick`, if given, gets a row that was clicked.
function table(allRows, allColumns, pick) {
  if (!allRows?.length) {
    return null;
  }
  const rows = [...allRows];
  const columns = allColumns.filter((column) => rows.some((row) => isKnown(valueAt(row, column))));
  const body = element('tbody');
  const more = element('button', { className: 'more' });
  const filter = element('input', { type: 'search', placeholder: 'Filter', ariaLabel: 'Filter rows' });
  let limit = FIRST_ROWS;

  function matches(row) {
    const wanted = filter.value.trim().toLowerCase();
    return columns.some((column) => [valueAt(row, column)].flat().join('/').toLowerCase().includes(wanted));
  }

  function fill() {
    const found = rows.filter(matches);
    const link = (row) => (pick ? { className: 'linked', onclick: () => pick(row) } : {});
    const line = (row) => element('tr', link(row), columns.map((column) => tableCell(row, column)));
    body.replaceChildren(...found.slice(0, limit).map(line));
    more.hidden = found.length <= limit;
    more.textContent = `Show more (${show.count(found.length - limit)} left)`;
  }

  const headings = columns.map((column) => {
    const isText = TEXT_UNITS.includes(column[2]);
    const heading = element('th', { className: isText ? 'text' : '' }, element('button', {}, column[0]));
    heading.onclick = () => {
      const ascending = heading.ariaSort ? heading.ariaSort === 'descending' : isText;
      headings.forEach((other) => other.removeAttribute('aria-sort'));
      heading.setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
      rows.sort(compareBy(column, ascending ? 1 : -1));
      fill();
    };
    return heading;
  });

  filter.oninput = fill;
  more.onclick = () => {
    limit += MORE_ROWS;
    fill();
  };
  fill();
  const grid = element('table', {}, element('thead', {}, element('tr', {}, headings)), body);
  return element('div', {},
    rows.length > FIRST_ROWS && element('div', { className: 'controls' }, filter),
    element('div', { className: 'scroller' }, grid),
    more);
}

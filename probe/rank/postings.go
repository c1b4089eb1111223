package rank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/blevesearch/bleve/v2/document"
	"github.com/blevesearch/bleve/v2/index/scorch"
	index "github.com/blevesearch/bleve_index_api"
	"golang.org/x/sync/errgroup"
)

// posting says that a relation holds a term.
type posting struct {
	doc   docID
	place place
}

// holding is a posting as its relation sees it: a term, and below it a place.
type holding uint32

func newHolding(t termID, at place) holding { return holding(t)<<placeBits | holding(at) }

func (h holding) term() termID { return termID(h >> placeBits) }
func (h holding) place() place { return place(h & (1<<placeBits - 1)) }

// termPostings is one term of one shard.
type termPostings struct {
	text     string
	postings []posting
}

const (
	// shardSize bounds the memory that bleve needs at once.
	shardSize = 1000
	field     = "terms"
)

// readPostings indexes the relations with bleve, a shard per core at a time, and
// reads each posting once. bleve's own queries would read them again for every
// question, and their scores change with the size of a batch.
func (ix *Index) readPostings() error {
	queue := index.NewAnalysisQueue(1)
	defer queue.Close()
	shards := make([][]termPostings, (len(ix.docs)+shardSize-1)/shardSize)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range shards {
		group.Go(func() (err error) {
			shards[i], err = indexShard(ix.batch(i*shardSize), queue)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("indexing the catalog: %w", err)
	}
	ix.terms = map[string]*term{}
	for i, shard := range shards {
		ix.merge(shard)
		shards[i] = nil
	}
	ix.readSchemaNames()
	slices.Sort(ix.vocabulary)
	return nil
}

// merge files each posting of a shard under its term, and under its relation.
func (ix *Index) merge(shard []termPostings) {
	for _, found := range shard {
		t := ix.term(found.text)
		t.postings = append(t.postings, found.postings...)
		for _, p := range found.postings {
			ix.docs[p.doc].holds = append(ix.docs[p.doc].holds, newHolding(t.id, p.place))
		}
	}
}

// term returns the term with this text, which it adds if need be.
func (ix *Index) term(text string) *term {
	t := ix.terms[text]
	if t == nil {
		t = &term{id: termID(len(ix.terms)), text: text}
		ix.terms[text] = t
		if !strings.Contains(text, " ") {
			ix.vocabulary = append(ix.vocabulary, text)
		}
	}
	return t
}

// readSchemaNames lets "hr" find hr.employee. The default schema's name, like
// an only schema's, says nothing of what it holds.
func (ix *Index) readSchemaNames() {
	a := newAnalyser()
	for _, schema := range ix.schemas {
		if name := ix.docs[schema.from].Relation.Schema.Name; name != "public" && len(ix.schemas) > 1 {
			for _, w := range content(a.words(name)) {
				if !isNumber(w.text) {
					t := ix.term(w.stem)
					t.namedSchemas = append(t.namedSchemas, schema)
				}
			}
		}
	}
}

// placedField is a field that is already analysed. It stores a term's place as
// its frequency, which is of no use in text as short as names.
type placedField struct {
	*document.TextField
	terms index.TokenFrequencies
}

func (placedField) Analyze()                                           {}
func (f placedField) AnalyzedLength() int                              { return len(f.terms) }
func (f placedField) AnalyzedTokenFrequencies() index.TokenFrequencies { return f.terms }

func (ix *Index) batch(first int) *index.Batch {
	batch, labeller, found := index.NewBatch(), newLabeller(ix.names), map[string]place{}
	// bleve takes a term's text from its key, so all terms in one place can share a frequency.
	var frequencies [inName + 1]index.TokenFreq
	for at := range frequencies {
		frequencies[at].SetFrequency(at)
	}
	for id := first; id < min(first+shardSize, len(ix.docs)); id++ {
		clear(found)
		labeller.describe(&ix.docs[id], found)
		ix.docs[id].holds = make([]holding, 0, len(found))
		terms := make(index.TokenFrequencies, len(found))
		for text, at := range found {
			terms[text] = &frequencies[at]
		}
		text := document.NewTextFieldWithIndexingOptions(field, nil, nil, index.IndexField)
		batch.Update(document.NewDocument(strconv.Itoa(id)).AddField(placedField{text, terms}))
	}
	return batch
}

func indexShard(batch *index.Batch, queue *index.AnalysisQueue) (_ []termPostings, err error) {
	inMemory, err := scorch.NewScorch(scorch.Name, map[string]any{"path": ""}, queue)
	if err != nil {
		return nil, err
	}
	if err := inMemory.Open(); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, inMemory.Close()) }()
	if err := inMemory.Batch(batch); err != nil {
		return nil, err
	}
	reader, err := inMemory.Reader()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, reader.Close()) }()
	return (&shardReader{reader: reader, ids: map[string]docID{}}).readAll()
}

// shardReader reads the postings of one shard.
type shardReader struct {
	reader index.IndexReader
	// ids translates bleve's own numbering, which differs from run to run.
	ids map[string]docID
}

func (s *shardReader) readAll() (all []termPostings, err error) {
	dictionary, err := s.reader.FieldDict(field)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, dictionary.Close()) }()
	for {
		entry, err := dictionary.Next()
		if entry == nil || err != nil {
			return all, err
		}
		postings, err := s.read(entry)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(postings, func(a, b posting) int { return cmp.Compare(a.doc, b.doc) })
		all = append(all, termPostings{entry.Term, postings})
	}
}

func (s *shardReader) read(entry *index.DictEntry) (_ []posting, err error) {
	holders, err := s.reader.TermFieldReader(context.Background(), []byte(entry.Term), field, true, false, false)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, holders.Close()) }()
	postings := make([]posting, 0, entry.Count)
	var reused index.TermFieldDoc
	for {
		holder, err := holders.Next(reused.Reset())
		if holder == nil || err != nil {
			return postings, err
		}
		id, err := s.docID(holder.ID)
		if err != nil {
			return nil, err
		}
		postings = append(postings, posting{id, place(holder.Freq)})
	}
}

func (s *shardReader) docID(internal index.IndexInternalID) (docID, error) {
	if id, known := s.ids[string(internal)]; known {
		return id, nil
	}
	external, err := s.reader.ExternalID(internal)
	if err != nil {
		return 0, err
	}
	id, err := strconv.ParseInt(external, 10, 32)
	s.ids[string(internal)] = docID(id)
	return docID(id), err
}
